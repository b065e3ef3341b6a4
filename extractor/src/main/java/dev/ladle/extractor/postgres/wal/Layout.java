package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.model.LoggedTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The columns that a table's logged rows have, in their order. {@code identity} are those whose old
 * values are logged.
 */
record Layout(List<String> names, List<String> types, Set<String> identity) {
  /** {@code in} stands after the table's name. */
  static Layout read(ByteBuffer in) {
    in.get();
    Layout layout = new Layout(new ArrayList<>(), new ArrayList<>(), new HashSet<>());
    for (int left = in.getShort(); left > 0; left--) {
      boolean identifies = (in.get() & 1) != 0;
      String name = text(in);
      layout.names.add(name);
      layout.types.add(Integer.toUnsignedString(in.getInt()) + "/" + in.getInt());
      if (identifies) {
        layout.identity.add(name);
      }
    }
    return layout;
  }

  static String text(ByteBuffer in) {
    int start = in.position();
    int length = 0;
    while (in.get() != 0) {
      length++;
    }
    return new String(in.array(), in.arrayOffset() + start, length, UTF_8);
  }

  /** Returns where the rows have the column, or -1. */
  int placeOf(LoggedTable.LoggedColumn column) {
    int place = names.indexOf(column.trait(WalCatalog.LOGGED_NAME));
    return place >= 0 && types.get(place).equals(column.trait(WalCatalog.LOGGED_TYPE)) ? place : -1;
  }

  /** A partition may have its columns in another order than its parent. */
  boolean fits(LoggedTable table) {
    List<Integer> places =
        table.columns().stream()
            .filter(column -> !column.is(LoggedTable.LoggedColumn.GENERATED))
            .map(this::placeOf)
            .toList();
    return places.size() == names.size()
        && !places.contains(-1)
        && (places.equals(places.stream().sorted().toList())
            || !WalCatalog.leaves(table).containsKey(table.trait(WalCatalog.OID)));
  }
}
