/** In a narrow window the session list is a drawer. */
export const drawer = $state({ open: false });
