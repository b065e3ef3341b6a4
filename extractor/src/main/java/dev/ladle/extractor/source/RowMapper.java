package dev.ladle.extractor.source;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Makes a value of a result's current row. */
public interface RowMapper<T> {
  T map(ResultSet row) throws SQLException;
}
