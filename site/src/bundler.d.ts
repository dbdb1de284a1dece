// What ../build adds to the language.

/** False in the offline verifier, which links and connects to nothing. */
declare const HOSTED: boolean;

/** The bundled source of a script, to start a Worker from. */
declare module "worker:*" {
  const source: string;
  export default source;
}

/** The content of a file. */
declare module "bytes:*" {
  const content: Uint8Array<ArrayBuffer>;
  export default content;
}

declare module "*.css";
