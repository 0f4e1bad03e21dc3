// The tarball of what has been built already.

import { join } from "node:path";
import { testPackage } from "./npm";
import { checkout, emptyFolder, run } from "./outside";

testPackage("project", () => {
  const folder = emptyFolder("tarball");
  return join(folder, run(checkout, "npm", "pack", "--ignore-scripts", "--pack-destination", folder).trim());
});
