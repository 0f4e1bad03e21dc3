import { Component, type ReactNode } from "react";

interface Props {
  /** What can be done about it. `retry` draws the children again. */
  actions?(retry: () => void): ReactNode;
  children: ReactNode;
}

/** Says what went wrong where React would leave a blank page. */
export class ErrorBoundary extends Component<Props, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div className="failed-view" role="alert">
        <h2>This view could not be drawn</h2>
        <p>
          <code>{error.message}</code>
        </p>
        <p className="buttons">
          {this.props.actions?.(() => this.setState({ error: undefined }))}
          <button type="button" className="control" onClick={() => location.reload()}>
            Reload
          </button>
        </p>
      </div>
    );
  }
}
