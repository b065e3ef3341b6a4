package dev.ladle.extract;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Sql;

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

  public boolean isWhole() {
    return condition.equals(Sql.TRUE);
  }

  public long count(Database database) {
    return database.one(select("COUNT(*)"), row -> row.getLong(1));
  }

  /** About how many rows MySQL must look at. Only a table's plan says so. */
  public long estimate(Database database) {
    if (!relation.isTable()) {
      return count(database);
    }
    return database
        .list(Sql.of("EXPLAIN FORMAT=TRADITIONAL ").then(select("1")), row -> row.getLong("rows"))
        .stream()
        .mapToLong(rows -> rows)
        .max()
        .orElse(0);
  }
}
