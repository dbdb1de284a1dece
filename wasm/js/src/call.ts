import { toBase64 } from "./base64.ts";

/** An operation of the module, with its members. Byte members are Uint8Arrays. */
export interface Call {
  op: string;
  [member: string]: unknown;
}

export function encodeCall(call: Call, inputs: number): string {
  return JSON.stringify({ ...call, inputs }, function (this: Record<string, unknown>, name, value: unknown) {
    // By now `value` has been through toJSON, which Node's Buffer has.
    const member = this[name];
    return member instanceof Uint8Array ? toBase64(member) : value;
  });
}
