import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "./paths.js";

/** The first account that every anvil funds. Its key is public. */
export const account = {
  key: "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80",
  address: "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266",
};

/** Starts the Ethereum node that the repository pins, on loopback. */
export async function startAnvil(chainID) {
  const tools = join(root, ".tools");
  const build = `anvil-${process.platform}-${process.arch.replace("x64", "amd64")}`;
  const program = join(tools, "node_modules", "@foundry-rs", build, "bin", "anvil");
  if (!existsSync(program)) execFileSync("npm", ["ci", "--prefix", tools]);

  const node = spawn(program, ["--host", "127.0.0.1", "--port", "0", "--chain-id", String(chainID)], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(node, "exit");
  const url = await new Promise((resolve, reject) => {
    let log = "";
    node.stdout.on("data", (text) => {
      const address = /Listening on (\S+)\n/.exec((log += text))?.[1];
      if (address) resolve(`http://${address}`);
    });
    ended.then(() => reject(new Error("anvil stopped before it listened")), reject);
  });
  return { url, stop: () => (node.kill(), ended) };
}
