/** A store that cannot be opened. Its message is for the person who started the server. */
export class StoreError extends Error {}
