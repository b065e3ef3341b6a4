package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

/** A directory that a contender writes, and the rows it must then hold. */
record Output(Store directory, Format format, Rows expected) {
  void verify(String writer) throws IOException, SQLException {
    Path files = format == Format.ORC ? Ladle.print(directory) : directory.local();
    Rows found = Rows.read(files, format, expected.columns());
    if (format == Format.ORC) {
      Programs.delete(files);
    }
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
