// Two pictures in one frame, with a slider between them.
import type { VNode } from "preact";
import { useState } from "preact/hooks";

interface Side {
  src: string;
  name: string;
  onError?(): void;
}

export function Wipe({ left, right }: { left: Side; right: Side }): VNode {
  const [at, setAt] = useState(50);
  return (
    <div class="wipe" style={{ "--at": `${at}%` }}>
      {[left, right].map(({ src, name, onError }) => (
        <div key={name}>
          <img src={src} alt={name} onError={onError} />
          <span>{name}</span>
        </div>
      ))}
      <input
        type="range"
        aria-label={`${left.name} and ${right.name}`}
        step={0.5}
        value={at}
        onInput={({ currentTarget }) => setAt(currentTarget.valueAsNumber)}
      />
      <i />
    </div>
  );
}
