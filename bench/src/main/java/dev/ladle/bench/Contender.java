package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A command to time, with the steps that prepare for it and those that check what it produced. */
record Contender(String name, List<String> command, List<Step> preparations, List<Step> checks) {
  /** Work that is not measured. */
  interface Step {
    void run() throws IOException, SQLException;
  }

  Contender(String name, List<String> command, Output... outputs) {
    this(name, command, List.of(outputs));
  }

  Contender(String name, List<String> command, List<Output> outputs) {
    this(
        name,
        command,
        outputs.stream().<Step>map(output -> output.directory()::delete).toList(),
        outputs.stream().<Step>map(output -> () -> output.verify(name)).toList());
  }

  Usage run() throws IOException, SQLException {
    for (Step preparation : preparations) {
      preparation.run();
    }

    Usage usage;
    try {
      usage = Usage.of(command);
    } catch (IOException e) {
      throw new IOException("Could not run " + String.join(" ", command), e);
    }
    if (command.get(0).endsWith("/bin/ladle")) {
      Ladle.awaitClassArchive(command.get(0));
    }

    for (Step check : checks) {
      check.run();
    }
    return usage;
  }

  Contender with(String otherName, String... options) {
    return new Contender(otherName, joined(command, List.of(options)), preparations, checks);
  }

  /** Also removes this directory before each run, for output that no {@link Output} can check. */
  Contender clearing(Store directory) {
    return preparedBy(directory::delete);
  }

  Contender preparedBy(Step preparation) {
    return new Contender(name, command, joined(preparations, List.of(preparation)), checks);
  }

  Contender checkedBy(Step check) {
    return new Contender(name, command, preparations, joined(checks, List.of(check)));
  }

  private static <T> List<T> joined(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
