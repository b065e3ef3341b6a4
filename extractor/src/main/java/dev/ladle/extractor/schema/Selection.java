package dev.ladle.extractor.schema;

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

  public static Selection all(Relation relation) {
    return new Selection(relation, Sql.TRUE);
  }
}
