/** For a message. `crypto.randomUUID` is missing from a page that came over plain http. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
