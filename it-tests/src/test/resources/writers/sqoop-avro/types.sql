CREATE TABLE types (id INT PRIMARY KEY, tiny TINYINT, flag TINYINT(1), big BIGINT, ubig BIGINT UNSIGNED,
  uint INT UNSIGNED, f FLOAT, d DOUBLE, price DECIMAL(8,2), `unit name` VARCHAR(9), class CHAR(2), _x TEXT, born DATE,
  clock TIME, seen DATETIME(3), stamp TIMESTAMP NULL, raw VARBINARY(4), b BLOB, y YEAR, bit1 BIT(1), e ENUM('a'),
  j MEDIUMINT);
INSERT INTO types VALUES (1, 2, 1, 3, 4, 5, 1.5, 2.5, 12.50, '订单', 'ab', 'x', '2024-02-29', '07:08:09',
  '2024-02-29 01:02:03.120', '2024-02-29 01:02:03', x'00ff', x'01', 2024, 1, 'a', 7);
INSERT INTO types (id) VALUES (2)
