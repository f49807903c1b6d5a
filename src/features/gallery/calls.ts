// The work that unanswered calls have started. A chat tells the page a call's arguments at once, but its result, and
// so its id, only at the end. The page finds the id here by those arguments, to show progress meanwhile.

interface Call {
  session?: string;
  args: object;
  id?: string;
}

const unanswered = new Set<Call>();

/** `answer` is given the function by which the call says what it has started. */
export async function whileUnanswered<T>(
  call: Call,
  answer: (started: (id: string) => void) => Promise<T>,
): Promise<T> {
  unanswered.add(call);
  try {
    return await answer((id) => {
      call.id = id;
    });
  } finally {
    unanswered.delete(call);
  }
}

/** Nothing if several calls fit, lest the page show, or stop, another call's work. */
export function startedBy(fits: (args: object) => boolean, session?: string): string | undefined {
  const fitting = [...unanswered].filter((call) => call.session === session && fits(call.args));
  return fitting.length === 1 ? fitting[0]?.id : undefined;
}
