/** A store that cannot be opened. Its message is for the person who started the server. */
export class StoreError extends Error {}

/** What a starting node has read of history is out of date, and it has to read it again. */
export class Overtaken extends StoreError {}
