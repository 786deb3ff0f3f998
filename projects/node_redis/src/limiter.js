/** Whether a caller may go on: at most `limit` calls pass in each `seconds`. */
export async function allows(redis, caller, limit, seconds) {
  const key = `calls:${caller}`;
  const [[, count]] = await redis.multi().incr(key).expire(key, seconds, "NX").exec();
  return count <= limit;
}
