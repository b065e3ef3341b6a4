package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Debian's packages, which are unpacked and not installed. */
final class Debian {
  // The package lists are fetched into the cache too, so that this needs no root.
  private static final String UNPACK =
      """
      set -e; mkdir -p "$0/lists/partial" "$0/debs"; cd "$0/debs"
      apt="apt-get -q -o Dir::State::Lists=$0/lists -o Dir::Cache=$0/debs"
      $apt update
      $apt download $1
      for deb in *.deb; do dpkg -x "$deb" "$0/root"; done
      """;

  private Debian() {}

  /**
   * Returns the directory that stands for the root. The names of the packages have spaces between
   * them.
   */
  static Path unpack(String name, String packages) throws IOException {
    return Installations.once(
            name, prefix -> Programs.run(List.of("sh", "-c", UNPACK, prefix.toString(), packages)))
        .resolve("root");
  }
}
