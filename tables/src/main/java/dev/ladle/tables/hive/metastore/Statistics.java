package dev.ladle.tables.hive.metastore;

import dev.ladle.formats.dataset.DataFile;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Manifest;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The row counts and sizes that planners read from a table's or partition's parameters.
 *
 * <p>They are never marked accurate. Hive would then answer {@code count(*)} from them, and be
 * wrong between the replacing of a partition and its registering.
 */
final class Statistics {
  private static final String DESCRIBES = "ladle.statistics.of";
  private static final Pattern OF_OLD_FILES =
      Pattern.compile(
          "COLUMN_STATS_ACCURATE|STATS_GENERATED.*|numRows|numFiles.*|totalSize|rawDataSize|transient_lastDdlTime|spark\\.sql\\.statistics\\..*|impala_intermediate_stats.*");

  private Statistics() {}

  static boolean describe(Map<String, String> parameters, Partition data) {
    return identity(data).equals(parameters.get(DESCRIBES));
  }

  /**
   * Returns the parameters with these files' figures, and none that any engine took of earlier
   * files.
   */
  static Map<String, String> renewed(Map<String, String> parameters, Partition data) {
    Manifest manifest = data.manifest();
    Map<String, String> renewed = new HashMap<>(parameters);
    renewed.keySet().removeIf(OF_OLD_FILES.asMatchPredicate());
    renewed.put(DESCRIBES, identity(data));
    renewed.put("numFiles", Integer.toString(manifest.files().size()));
    renewed.put("totalSize", Long.toString(manifest.bytes()));
    if (manifest.files().stream().noneMatch(file -> file.rows() == DataFile.UNCOUNTED)) {
      renewed.put("numRows", Long.toString(manifest.rows()));
    }
    return renewed;
  }

  private static String identity(Partition data) {
    Manifest manifest = data.manifest();
    return manifest.provenance().finishedAt() + "/" + manifest.rows() + "/" + manifest.bytes();
  }
}
