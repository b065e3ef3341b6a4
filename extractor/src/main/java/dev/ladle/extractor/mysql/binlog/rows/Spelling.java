package dev.ladle.extractor.mysql.binlog.rows;

/**
 * Where servers differ in what a SELECT shows of the same logged bytes.
 *
 * @param wholeDoublesHavePoint in JSON; false for early releases of MySQL 5.7
 * @param escapesBase64 whether the line breaks of binary values in JSON are escaped; likewise
 * @param escapesUnitSeparator whether U+001F is, as the other control characters are; likewise
 * @param floatsHaveNegativeZero false for MariaDB
 */
public record Spelling(
    boolean wholeDoublesHavePoint,
    boolean escapesBase64,
    boolean escapesUnitSeparator,
    boolean floatsHaveNegativeZero) {}
