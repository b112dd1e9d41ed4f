import { Form } from "./form.js";
import { JsonMethods } from "./json.js";
import { searchMethods } from "./search.js";
import { FORMS } from "./table.js";

export const RUN: unique symbol = Symbol("run");

/** Has a method for each command of the table, and leaves the running to its subclass. */
export abstract class Methods {
  #json: JsonMethods | undefined;
  #ft: object | undefined;

  abstract [RUN](form: Form, args: readonly unknown[]): unknown;

  get json(): JsonMethods {
    return (this.#json ??= new JsonMethods((form, args) => this[RUN](form, args)));
  }

  get ft(): object {
    return (this.#ft ??= searchMethods((form, args) => this[RUN](form, args)));
  }
}

for (const [name, text] of Object.entries(FORMS)) {
  let form: Form | undefined;
  const value = function (this: Methods, ...args: unknown[]): unknown {
    return this[RUN]((form ??= new Form(name, text)), args);
  };
  Object.defineProperty(value, "name", { value: name });
  Object.defineProperty(Methods.prototype, name, { value, writable: true, configurable: true });
}
