package dev.ladle.pipeline.plan;

import dev.ladle.common.model.TableVersion;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Provenance;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * MySQL counts the columns that it adds and drops in place, but not its renames. So "drop b" looks
 * like "drop a, rename b to a", and "add z" like "rename b to z, add b", if the two are neighbours
 * of one type.
 */
final class Lookalikes {
  private Lookalikes() {}

  /** Returns the columns that seem unchanged, and may be others now. */
  static List<String> of(Provenance.Source was, SourceTable table) {
    TableVersion.InnoDb storage = table.versionOf(table.first()).innoDb();
    if (storage == null || storage.columnChanges() == null) {
      return List.of();
    }
    Map<String, String> then = was.mysqlTypes();
    Map<String, String> now = table.source().mysqlTypes();
    List<String> checks = Relation.names(table.first().checks().columns());
    return Stream.concat(besideMissing(then, now), besideMissing(now, then))
        .filter(name -> !table.key().contains(name) && !checks.contains(name))
        .distinct()
        .toList();
  }

  /** Returns the shared columns that have a neighbour of their type which {@code others} lacks. */
  private static Stream<String> besideMissing(
      Map<String, String> types, Map<String, String> others) {
    List<String> names = List.copyOf(types.keySet());
    return IntStream.range(1, names.size())
        .mapToObj(place -> names.subList(place - 1, place + 1))
        .filter(pair -> Objects.equals(types.get(pair.get(0)), types.get(pair.get(1))))
        .filter(pair -> !others.keySet().containsAll(pair))
        .flatMap(List::stream)
        .filter(others::containsKey);
  }
}
