CREATE TABLE "learned" (
    "key" TEXT NOT NULL,
    "body" JSON NOT NULL,

    CONSTRAINT "learned_pkey" PRIMARY KEY ("key")
);
