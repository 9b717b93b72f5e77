/** Whether a program, by its name or path, is sh or reads the same syntax. */
export function isShell(program: string): boolean {
  return /(^|\/)(a|ba|da|k|mk|z)?sh$/.test(program);
}
