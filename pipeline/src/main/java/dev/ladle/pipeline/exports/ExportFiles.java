package dev.ladle.pipeline.exports;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Finds what {@code --export-dir} names. As in Hadoop, it may end in a pattern such as part-*. */
final class ExportFiles {
  private static final String OPTION = "--export-dir";

  private ExportFiles() {}

  static Dataset open(Location location, ForeignText described) throws IOException {
    ForeignText text = described.withNestedAsText();
    if (!location.name().matches(".*[*?\\[{].*")
        || location.exists()
        || !location.parent().exists()) {
      return Tables.data(location, OPTION, text);
    }
    PathMatcher pattern = pattern(location);
    List<Location.Entry> matches =
        location.parent().visibleEntries().stream()
            .filter(entry -> pattern.matches(Path.of(entry.name())))
            .toList();
    if (matches.size() == 1 && matches.get(0).directory()) {
      return Tables.data(location.parent().child(matches.get(0).name()), OPTION, text);
    }
    if (matches.isEmpty()) {
      throw new LadleException(
          "%s %s matches nothing. Check the pattern, or first run the job that makes the files.",
          OPTION, location);
    }
    if (matches.stream().anyMatch(Location.Entry::directory)) {
      throw new LadleException(
          "%s %s matches more than one directory's files. Export one directory at a time.",
          OPTION, location);
    }
    Dataset all = Tables.data(location.parent(), OPTION, text);
    return all.only(
        all.files().stream().filter(file -> pattern.matches(Path.of(file.name()))).toList());
  }

  private static PathMatcher pattern(Location location) {
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + location.name());
    } catch (PatternSyntaxException e) {
      throw new UsageException(
          "%s %s is neither a path that exists nor a pattern. Check its brackets.",
          OPTION, location);
    }
  }
}
