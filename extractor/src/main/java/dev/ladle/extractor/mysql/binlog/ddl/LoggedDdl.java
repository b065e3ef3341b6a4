package dev.ladle.extractor.mysql.binlog.ddl;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A DDL statement, with what its meaning depends on. Only forms that are listed here are
 * understood: a general parser would also accept those whose effect on the rows is unknown.
 *
 * @param database the session's
 * @param strict whether the session refused to change a value that did not fit
 */
public record LoggedDdl(String database, String text, boolean strict, boolean mariaDb) {
  /** The table's default. */
  public static final String COLLATION = "collation";

  /** Returns the traits of a column that the catalog describes so. */
  public static Map<String, String> traits(boolean nullable, String extra) {
    return Stream.of(
            nullable ? null : ColumnDefinition.NOT_NULL,
            extra.contains("auto_increment") ? ColumnDefinition.AUTO_INCREMENT : null,
            extra.matches(".*(VIRTUAL|STORED|PERSISTENT).*")
                ? LoggedTable.LoggedColumn.GENERATED
                : null)
        .filter(Objects::nonNull)
        .collect(toMap(trait -> trait, trait -> ""));
  }

  /**
   * Returns what it did to a table, or empty if that is not certain.
   *
   * @param isTable tells the table from others that the statement may name
   */
  public Optional<Alteration> apply(
      long order, LoggedTable table, Predicate<SourceMetadata.Name> isTable) {
    try {
      Tokens in = new Tokens(text);
      Alteration nothing = Alteration.keeping(order, table, List.of(), Alteration.Loss.NONE);
      if (in.accept("optimize")) {
        return Optional.of(nothing);
      }
      if (in.accept("truncate")) {
        in.accept("table");
        Tokens.check(isTable.test(name(in)));
        return Optional.of(Alteration.keeping(order, table, List.of(), Alteration.Loss.ALL));
      }
      if (in.accept("drop index")) {
        in.accept("if exists");
        return Optional.of(nothing).filter(any -> !in.name().equalsIgnoreCase("primary"));
      }
      if (in.accept("create")) {
        boolean unique = in.accept("unique");
        in.accept("fulltext|spatial");
        in.expect("index");
        while (!in.accept("on")) {
          in.skipOne();
        }
        return Optional.of(
            isTable.test(name(in)) && unique
                ? Alteration.keeping(
                    order, table, List.of(AlterTable.indexed(in)), Alteration.Loss.NONE)
                : nothing);
      }
      in.expect("alter");
      in.accept("online");
      in.expect("table");
      SourceMetadata.Name name = name(in);
      Tokens.check(isTable.test(name));
      return Optional.of(new AlterTable(in, this, table).result(order));
    } catch (Tokens.NotUnderstoodException e) {
      return Optional.empty();
    }
  }

  private SourceMetadata.Name name(Tokens in) {
    String first = in.name();
    return in.accept("\\.")
        ? new SourceMetadata.Name(first, in.name())
        : new SourceMetadata.Name(database, first);
  }
}
