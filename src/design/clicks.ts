/** For a button whose place another may take at once: the second half of a double click must not press that one. */
export const firstClick = (act: () => unknown) => (event: MouseEvent) => {
  if (event.detail <= 1) act();
};
