// What the kubelet does to a command and to a variable's value. Local mode does the same.

/** `$(NAME)` is a variable of the job, or else stays as it is, and `$$` is one `$`. */
export function expand(text: string, variables: ReadonlyMap<string, string | undefined>): string {
  const end = text.lastIndexOf(")") + 1;
  // No reference ends after the last bracket, and looking for one there would take quadratic time.
  const head = text.slice(0, end).replace(/\$\$|\$\(([^)]*)\)/g, (match, name?: string) => {
    return name === undefined ? "$" : (variables.get(name) ?? match);
  });
  return head + text.slice(end).replace(/\$\$/g, "$");
}

/** The text that `expand` turns into this one. It escapes no more than it must, since people read it. */
export function unexpanded(text: string): string {
  return text.replace(/\$(?=[$(])/g, "$$$$");
}
