/** Written by web/features/examples/plugin.ts. */
declare module "virtual:recording" {
  const recording: import("../backend/recording").Recording;
  export default recording;
}
