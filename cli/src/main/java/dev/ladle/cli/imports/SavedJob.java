package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's file. These records are its format.
 *
 * @param id tells this job's runs from those of another with the same name
 * @param asksPassword whether it was created with a password, which is not kept
 * @param lastValue where the next run starts; absent until a run has published
 * @param pending a run that began and has not been seen to end
 */
record SavedJob(
    int formatVersion,
    String id,
    String tool,
    List<String> arguments,
    boolean asksPassword,
    @Nullable String lastValue,
    @Nullable Pending pending) {
  static final int FORMAT_VERSION = 1;

  /** A run, and the directory whose manifest or receipt names it if it published. */
  record Pending(String run, String target) {
    Pending {
      requireNonNull(run, "run");
      requireNonNull(target, "target");
    }
  }

  SavedJob {
    requireNonNull(id, "id");
    requireNonNull(tool, "tool");
    arguments = List.copyOf(arguments);
  }

  SavedJob at(@Nullable String value, @Nullable Pending run) {
    return new SavedJob(formatVersion, id, tool, arguments, asksPassword, value, run);
  }
}
