package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the values of masked and excluded columns from reaching the copy under another name. */
record HiddenColumns(SourceTable table, ColumnChoices choices, Provenance.@Nullable Source was) {
  /**
   * @param renamesAreKnown whether the source has shown each, so that none need be guessed
   * @param confirmed whether the user has looked at a change in the columns' order
   */
  void check(boolean renamesAreKnown, boolean confirmed, Reporter reporter) {
    if (was != null && !renamesAreKnown) {
      checkNotRenamed(was);
      if (!confirmed && was.allColumns() != null && table.shards().size() == 1) {
        checkNotSwapped(
            was.allColumns(), requireNonNullElse(table.source().allColumns(), List.of()));
        checkNumbers(was);
      }
    }
    warnOfDerivedValues(reporter);
  }

  private ColumnChoices before() {
    return was == null ? ColumnChoices.NONE : was.choices();
  }

  private boolean staysHidden(String name) {
    return before().hides(name) && choices.hides(name);
  }

  /** Returns the source's names of the columns that are copied in clear. */
  private List<String> clear() {
    return table.schema().names().stream()
        .map(choices::sourceName)
        .filter(name -> !choices.hides(name) && !choices.added().containsKey(name))
        .toList();
  }

  /**
   * A hidden column that the source renames looks like one that went and one that came, in clear.
   */
  private void checkNotRenamed(Provenance.Source was) {
    List<String> known =
        Stream.of(
                was.mysqlTypes().keySet().stream().map(before()::sourceName).toList(),
                before().hiddenNames(),
                requireNonNullElse(was.allColumns(), List.<String>of()))
            .flatMap(List::stream)
            .toList();
    List<String> arrived =
        clear().stream()
            .filter(
                name ->
                    known.stream().noneMatch(name::equalsIgnoreCase) && !before().excludes(name))
            .toList();
    known.stream()
        .filter(name -> !arrived.isEmpty() && staysHidden(name) && isGone(choices.storedName(name)))
        .findFirst()
        .ifPresent(
            name -> {
              throw new LadleException(
                  "The source lacks the masked or excluded column %s, and has gained %s, which"
                      + " would be copied in clear. If it was renamed, add the new name to --mask"
                      + " or --exclude-columns. Otherwise give that option without %s, and name the"
                      + " option in --unset too.",
                  name, String.join(", ", arrived), name);
            });
  }

  /**
   * A rename keeps a column's place, so a clear name in a hidden column's place may have its
   * values.
   */
  private void checkNotSwapped(List<String> then, List<String> now) {
    List<String> clear = clear();
    List<String> sharedThen = then.stream().filter(now::contains).toList();
    List<String> sharedNow = now.stream().filter(then::contains).toList();
    for (String name : then.stream().filter(this::staysHidden).toList()) {
      int place = now.indexOf(name);
      boolean moved =
          place < 0
              ? !sharedThen.equals(sharedNow)
              : !Set.copyOf(sharedThen.subList(0, sharedThen.indexOf(name)))
                  .equals(Set.copyOf(sharedNow.subList(0, sharedNow.indexOf(name))));
      Predicate<String> namesake =
          other ->
              clear.contains(other)
                  && !then.contains(other)
                  && other.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT));
      // A new column after it, such as email_verified, is common, so its type must fit too.
      boolean setAside =
          (place > 0 && namesake.test(now.get(place - 1)))
              || (place >= 0
                  && now.subList(place + 1, now.size()).stream()
                      .limit(1)
                      .anyMatch(namesake.and(other -> familyOf(other).equals(familyOf(name)))));
      if (moved || setAside) {
        throw new LadleException(
            "The source's columns were %s and are %s, so the values of the masked or excluded"
                + " column %s may have another name now, and would be copied in clear. If so, add"
                + " that name to --mask or --exclude-columns. Then run once with --full.",
            String.join(", ", then), String.join(", ", now), name);
      }
    }
  }

  private Optional<SourceType.Family> familyOf(String column) {
    return table
        .first()
        .relation()
        .find(choices.storedName(column))
        .map(found -> found.type().family());
  }

  /**
   * PostgreSQL's columns keep their numbers through a rewrite, which looks like a swap. MySQL only
   * counts how often columns came and went.
   */
  private void checkNumbers(Provenance.Source was) {
    TableVersion then = was.versions() == null ? null : was.versions().get(table.first().id());
    if (then == null) {
      return;
    }
    TableVersion version = table.versionOf(table.first());
    List<String> all = requireNonNullElse(was.allColumns(), List.of());
    if (all.equals(table.source().allColumns()) && version.hasAddedOrDroppedSince(then)) {
      all.stream()
          .filter(this::staysHidden)
          .findFirst()
          .ifPresent(
              name -> {
                throw new LadleException(
                    "The source has dropped and added columns, and has the same names as before. If"
                        + " the values of the masked or excluded column %s have another name now,"
                        + " add that to --mask or --exclude-columns, or they would be copied in"
                        + " clear. Then run once with --full.",
                    name);
              });
    }
    version
        .namesByNumber(then)
        .forEach(
            (old, now) -> {
              if (staysHidden(old) && clear().contains(now)) {
                throw new LadleException(
                    "The source's column %s has the number that the masked or excluded column %s"
                        + " had, and would be copied in clear. If it has those values, add it to"
                        + " --mask or --exclude-columns. Then run once with --full.",
                    now, old);
              }
            });
  }

  private boolean isGone(String column) {
    return table.shards().stream()
        .anyMatch(
            shard ->
                shard.relation().find(column).isEmpty()
                    || "absent".equals(table.deviations(shard).get(column)));
  }

  /** Warns once of each clear column that is computed from a hidden one. */
  private void warnOfDerivedValues(Reporter reporter) {
    boolean sameChoices =
        was != null
            && choices.masks().equals(before().masks())
            && choices.excluded().equals(before().excluded());
    choices
        .added()
        .forEach(
            (name, sql) -> {
              if (!choices.hides(name)
                  && !(sameChoices && sql.equals(before().added().get(name)))) {
                warnIfDerived("--add-column " + name, name, sql, reporter);
              }
            });
    TableVersion then =
        was == null || was.versions() == null ? null : was.versions().get(table.first().id());
    List<String> clear = clear();
    table
        .versionOf(table.first())
        .generated()
        .forEach(
            (column, sql) -> {
              if (clear.contains(choices.sourceName(column))
                  && !(sameChoices && then != null && sql.equals(then.generated().get(column)))) {
                warnIfDerived("The generated column " + column, column, sql, reporter);
              }
            });
  }

  private void warnIfDerived(String what, String name, String sql, Reporter reporter) {
    Stream.of(sql.replaceAll("'[^']*'", "").split("[^\\p{L}\\p{N}_$]+", -1))
        .filter(
            word ->
                choices.hides(word)
                    && table.first().relation().find(choices.storedName(word)).isPresent())
        .findFirst()
        .ifPresent(
            word ->
                reporter.warning(
                    Warning.CLEAR_VALUES,
                    "%s is computed from the clear values of %s, which its result can show. Mask %s"
                        + " too, unless that is meant.",
                    what,
                    word,
                    name));
  }
}
