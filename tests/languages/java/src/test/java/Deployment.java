import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.Callable;

/** The servers that the environment names. A sentinel's group is called {@code m}. */
enum Deployment {
  STANDALONE,
  SENTINEL,
  CLUSTER;

  /** Nothing is given up for being slow on a busy machine. */
  static final int PATIENCE_MS = 60_000;

  String host() {
    return System.getenv(name()).split(":")[0];
  }

  int port() {
    return Integer.parseInt(System.getenv(name()).split(":")[1]);
  }

  static void eventually(Callable<Boolean> condition) throws Exception {
    long end = System.currentTimeMillis() + PATIENCE_MS;
    while (!condition.call()) {
      assertTrue(System.currentTimeMillis() < end, "still not so after a minute");
      Thread.sleep(10);
    }
  }
}
