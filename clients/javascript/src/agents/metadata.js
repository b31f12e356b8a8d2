// The metadata of an exported agent, which onnxruntime-web does not expose.

import { check } from "../checks.js";
import { readRules } from "../rules/variants.js";

/** @import { MatchOdds } from "./match-odds.js" */

const METADATA_PROPS = 14; // the field's number in an ONNX model

/** The fields of a protocol buffer that have a length, as pairs of field number and bytes. @param {Uint8Array} bytes */
function protobufFields(bytes) {
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      value += (bytes[at] % 128) * scale;
      if (!(bytes[at++] >= 128)) return value;
    }
  };
  /** @type {[number, Uint8Array][]} */
  const fields = [];
  while (at < bytes.length) {
    const [key, size] = [varint(), varint()];
    check([0, 2].includes(key % 8) && (key % 8 === 0 || at + size <= bytes.length), "it is damaged, or is not ONNX");
    if (key % 8 === 2) fields.push([Math.floor(key / 8), bytes.subarray(at, (at += size))]);
  }
  return fields;
}

/** @param {Uint8Array} model */
export function readMetadata(model) {
  const entries = protobufFields(model).filter(([field]) => field === METADATA_PROPS);
  /** @type {Record<string, string>} */
  const texts = Object.fromEntries(
    entries.map(([, entry]) => protobufFields(entry).map(([, text]) => new TextDecoder().decode(text))),
  );
  check(texts.format === "cross-dominoes-agent", "its metadata does not name the format cross-dominoes-agent");
  const known = texts.format_version === "1" && texts.encoding_version === "1";
  check(known, "it is from a later release; upgrade this package");
  check(texts.encoding !== "full", "its encoding shows every hand");
  const training = JSON.parse(texts.training);
  const config = (training.algorithm === "ppo" && training.config) || {};
  const forMatches = config.mix?.draws?.some?.((/** @type {any} */ draw) =>
    (draw.reward ?? [config.reward]).includes("match"),
  );
  return {
    /** @type {boolean} Whether its weights would play a match in another way than this file does. */
    handsOnly: Boolean(forMatches) && training.reward === "win",
    rules: readRules(JSON.parse(texts.rules)),
    encoding: texts.encoding,
    /** @type {string | undefined} What its values estimate, if that is known. */
    reward: config.shaping ? undefined : (training.reward ?? config.reward),
    /** @type {MatchOdds | null} */
    matchOdds: JSON.parse(texts.match_odds ?? "null"),
  };
}
