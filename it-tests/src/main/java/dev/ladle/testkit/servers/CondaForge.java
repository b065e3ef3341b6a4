package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Installs programs from conda-forge. */
public final class CondaForge {
  private CondaForge() {}

  /** Returns the prefix of a package such as {@code mysql-server=8.4}. */
  public static Path install(String spec, String... companions) throws IOException {
    return Installations.once(
        spec.replace('=', '-'),
        prefix -> {
          Path micromamba =
              Programs.onPath("micromamba")
                  .orElseThrow(
                      () ->
                          new IOException(
                              "Found no "
                                  + spec
                                  + " to run, and no micromamba on the PATH to install it."));
          List<String> command =
              new ArrayList<>(List.of(micromamba.toString(), "create", "-y", "-q"));
          command.addAll(List.of("-p", prefix.toString()));
          command.addAll(List.of("--override-channels", "-c", "conda-forge", spec));
          command.addAll(List.of(companions));
          Programs.run(command);
        });
  }

  /** Returns a program from the PATH, or else from the package. */
  public static Path program(String name, String spec) throws IOException {
    Optional<Path> onPath = Programs.onPath(name);
    return onPath.isPresent() ? onPath.get() : install(spec).resolve("bin").resolve(name);
  }
}
