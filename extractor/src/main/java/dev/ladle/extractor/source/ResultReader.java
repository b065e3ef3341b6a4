package dev.ladle.extractor.source;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Reads a query's result to its end. */
public interface ResultReader {
  void read(ResultSet rows) throws SQLException, IOException;
}
