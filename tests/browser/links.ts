// Permalinks, made and read without the page's help.

import { deflateRawSync, inflateRawSync } from "node:zlib";

export function fragment(fields: object): string {
  return `#v1.${deflateRawSync(JSON.stringify(fields)).toString("base64url")}`;
}

export function fieldsOf(address: string) {
  return JSON.parse(inflateRawSync(Buffer.from(address.split("#v1.")[1] as string, "base64url")).toString());
}
