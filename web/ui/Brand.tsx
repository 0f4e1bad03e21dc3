import logo from "./logo.svg?inline";

export function Brand() {
  return (
    <h1 className="brand">
      <img src={logo} alt="" /> <span>Lanescope</span>
    </h1>
  );
}
