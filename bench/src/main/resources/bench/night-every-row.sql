-- The night of 2024-03-01, after a backfill: every row changes, so the increment is as large as the snapshot.
SET time_zone = '+00:00';
UPDATE orders SET status = 'archived', amount = amount + 4,
                  lastmodify_time = TIMESTAMP('2024-03-01') + INTERVAL CRC32(id) % 86400 SECOND;
