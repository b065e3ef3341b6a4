package dev.ladle.exports;

import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.ForeignText;
import dev.ladle.run.LadleException;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Location;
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

  static Dataset open(Location location, ForeignText text) throws IOException {
    if (!location.name().matches(".*[*?\\[{].*")
        || location.exists()
        || !location.parent().exists()) {
      return Datasets.open(location, OPTION, text);
    }
    PathMatcher pattern = pattern(location);
    List<Location.Entry> matches =
        Datasets.visibleEntries(location.parent()).stream()
            .filter(entry -> pattern.matches(Path.of(entry.name())))
            .toList();
    if (matches.size() == 1 && matches.get(0).directory()) {
      return Datasets.open(location.parent().child(matches.get(0).name()), OPTION, text);
    }
    if (matches.isEmpty()) {
      throw new LadleException(
          OPTION
              + " "
              + location
              + " matches nothing. Check the pattern, or first run the job that makes the files.");
    }
    if (matches.stream().anyMatch(Location.Entry::directory)) {
      throw new LadleException(
          OPTION
              + " "
              + location
              + " matches more than one directory's files. Export one directory at a time.");
    }
    Dataset all = Datasets.open(location.parent(), OPTION, text);
    return new Dataset(
        all.directory(),
        all.format(),
        all.schema(),
        all.files().stream().filter(file -> pattern.matches(Path.of(file.name()))).toList(),
        all.sortedBy(),
        all.foreign());
  }

  private static PathMatcher pattern(Location location) {
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + location.name());
    } catch (PatternSyntaxException e) {
      throw new UsageException(
          OPTION
              + " "
              + location
              + " is neither a path that exists nor a pattern. Check its brackets.");
    }
  }
}
