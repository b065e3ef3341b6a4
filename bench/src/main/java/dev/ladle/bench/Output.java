package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;

/** A directory that a contender writes, and the rows it must then hold. */
record Output(Store directory, Format format, Rows expected) {
  void verify(String writer) throws IOException, SQLException {
    Rows found = Rows.read(directory.local(), format, expected.columns());
    if (!found.equals(expected)) {
      throw new IOException(
          "%s wrote %s rows with checksum %s to %s, but MySQL has %s rows with checksum %s."
              .formatted(
                  writer,
                  found.count(),
                  found.checksum(),
                  directory.address(),
                  expected.count(),
                  expected.checksum()));
    }
  }
}
