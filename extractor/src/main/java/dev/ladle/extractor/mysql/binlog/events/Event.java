package dev.ladle.extractor.mysql.binlog.events;

import dev.ladle.common.model.LogPosition;

/**
 * One event, whose bytes the next overwrites.
 *
 * @param place where it starts, or where the compressed transaction does that holds it
 * @param seconds when its statement began, or its file was created
 */
public record Event(
    int type, LogPosition.Place place, long seconds, long serverId, EventBytes body) {}
