package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A command to time, with what it must produce. */
record Contender(String name, List<String> command, List<Output> outputs, List<Store> cleared) {
  Contender(String name, List<String> command, Output... outputs) {
    this(name, command, List.of(outputs));
  }

  Contender(String name, List<String> command, List<Output> outputs) {
    this(name, command, outputs, List.of());
  }

  /** Only the command itself is measured, not the clearing before it or the check after it. */
  Usage run() throws IOException, SQLException {
    for (Output output : outputs) {
      output.directory().delete();
    }
    for (Store directory : cleared) {
      directory.delete();
    }
    Usage usage;
    try {
      usage = Usage.of(command);
    } catch (IOException e) {
      throw new IOException("Could not run " + String.join(" ", command), e);
    }
    if (command.get(0).equals(Ladle.LAUNCHER)) {
      Ladle.awaitClassArchive();
    }
    for (Output output : outputs) {
      output.verify(name);
    }
    return usage;
  }

  Contender with(String otherName, String... options) {
    return new Contender(
        otherName, Stream.concat(command.stream(), Stream.of(options)).toList(), outputs, cleared);
  }

  /** Also removes this directory before each run, for output that no {@link Output} can check. */
  Contender clearing(Store directory) {
    return new Contender(
        name, command, outputs, Stream.concat(cleared.stream(), Stream.of(directory)).toList());
  }
}
