// The laws that the studio offers for the way to a key or a pose.
export const KEY_LAWS = ["smooth", "linear", "accelerate", "decelerate", "ease", "hold", "overshoot", "spring"];
export const POSE_LAWS = [...KEY_LAWS, "arc", "substitute", "blank", "delete"];
