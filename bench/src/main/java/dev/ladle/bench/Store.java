package dev.ladle.bench;

import java.io.IOException;
import java.nio.file.Path;

/** A directory on the local disk or in HDFS that a contender reads or writes. */
interface Store {
  /** The path to put on a command line. */
  String address();

  Store child(String name);

  void delete() throws IOException;

  /** The directory, or a copy of it, on the local disk. */
  Path local() throws IOException;
}
