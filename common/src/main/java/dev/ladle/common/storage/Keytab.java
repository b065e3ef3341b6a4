package dev.ladle.common.storage;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Kerberos login that needs no password, and so can be repeated when its ticket runs out. */
public record Keytab(String principal, Path file) {
  private static volatile @Nullable Keytab inUse;

  /**
   * Returns the one that this process has logged in with. Hadoop keeps one login for a whole
   * process.
   */
  public static Optional<Keytab> inUse() {
    return Optional.ofNullable(inUse);
  }

  void markInUse() {
    inUse = this;
  }
}
