package dev.ladle.merger.condition;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** SQL's LIKE as a regular expression. */
public final class LikePattern {
  private LikePattern() {}

  public static Pattern compile(String like) {
    List<StringBuilder> pieces = new ArrayList<>(List.of(new StringBuilder()));
    int[] characters = like.codePoints().toArray();
    for (int at = 0; at < characters.length; at++) {
      StringBuilder piece = pieces.get(pieces.size() - 1);
      if (characters[at] == '%') {
        pieces.add(new StringBuilder());
      } else if (characters[at] == '_') {
        piece.append('.');
      } else {
        at += characters[at] == '\\' && at + 1 < characters.length ? 1 : 0;
        piece.append(Pattern.quote(Character.toString(characters[at])));
      }
    }
    StringBuilder regex = new StringBuilder(pieces.get(0));
    for (int i = 1; i < pieces.size(); i++) {
      // Never backtracking into an inner piece keeps the time linear.
      regex.append(i < pieces.size() - 1 ? "(?>.*?" + pieces.get(i) + ")" : ".*" + pieces.get(i));
    }
    return Pattern.compile(regex.toString(), Pattern.DOTALL);
  }
}
