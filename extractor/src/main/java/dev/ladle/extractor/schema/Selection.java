package dev.ladle.extractor.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The rows of a relation that meet a condition. */
public record Selection(Relation relation, Sql condition) {
  public Selection and(Sql more) {
    return new Selection(relation, condition.and(more));
  }

  public Sql select(String expressions) {
    return select(Sql.of(expressions));
  }

  public Sql select(Sql expressions) {
    Sql query = Sql.of("SELECT ").then(expressions).then(" FROM " + relation.from());
    return isWhole() ? query : query.then(" WHERE ").then(condition);
  }

  /**
   * Returns a row for each value of the key that several of these rows share. The condition must
   * bind no values.
   */
  public Selection repeats(List<SourceColumn> key) {
    return all(
        relation.readFrom(
            "("
                + select("COUNT(*) AS n").text()
                + key.stream()
                    .map(SourceColumn::sql)
                    .collect(joining(", ", " GROUP BY ", " HAVING COUNT(*) > 1) repeats"))));
  }

  public boolean isWhole() {
    return condition.equals(Sql.TRUE);
  }

  public static Selection all(Relation relation) {
    return new Selection(relation, Sql.TRUE);
  }
}
