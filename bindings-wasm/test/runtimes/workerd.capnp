using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [
        (name = "worker.js", esModule = embed "built/worker.js"),
        (name = "full.wasm", wasm = embed "built/full.wasm"),
        (name = "lite.wasm", wasm = embed "built/lite.wasm"),
      ],
      compatibilityDate = "2025-06-01",
      compatibilityFlags = ["nodejs_compat"],
      durableObjectNamespaces = [(className = "Counter", uniqueKey = "counter")],
      durableObjectStorage = (inMemory = void),
      bindings = [(name = "counters", durableObjectNamespace = "Counter")],
    )),
    (name = "internet", network = (allow = [])),
  ],
);
