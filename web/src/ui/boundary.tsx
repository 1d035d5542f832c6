import { Component, type ReactNode } from 'react';
import { Trouble } from './states.js';

/** A record that cannot be drawn costs its own view, not the whole page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Trouble error={{ message: 'This view could not be drawn.', hint: error.message }} />;
  }
}
