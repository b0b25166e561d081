-- Seeking in a data set reads only the trips that are under way. Prisma's schema cannot describe an index on an
-- expression, and leaves one alone.
CREATE INDEX "recorded_trips_lifetime_idx" ON "recorded_trips"
USING GIST (int8range("depart_at", greatest("depart_at", "arrive_at"), '[]'));
