-- The table as it stood when the fixtures were last synced, on 2024-03-01.
CREATE TABLE t (
  id INT PRIMARY KEY, name VARCHAR(20), amount DECIMAL(8,2), big BIGINT UNSIGNED, ratio DOUBLE,
  flag BIT(1), born DATE, span TIME(3), raw VARBINARY(4), seen TIMESTAMP(6) NULL, u DATETIME, KEY (u));
INSERT INTO t VALUES
  (1, '李', -1.25, 18446744073709551615, 0.1, 1, '1999-12-31', '-25:00:00.5', X'00ff', '2024-01-01 00:00:00.000001', '2024-02-01'),
  (2, 'B', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2024-03-01 10:00');
