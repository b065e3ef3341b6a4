package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A directory on the local disk. */
record LocalStore(Path local) implements Store {
  /** Lies in the temporary directory, which {@code bin/bench} removes at its end. */
  static Store temporary() throws IOException {
    return new LocalStore(Files.createTempDirectory("output"));
  }

  @Override
  public String address() {
    return local.toString();
  }

  @Override
  public Store child(String name) {
    return new LocalStore(local.resolve(name));
  }

  @Override
  public void delete() throws IOException {
    Programs.delete(local);
  }
}
