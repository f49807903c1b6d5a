import askUser from "./ask-user.ts";
import canvas from "./canvas.ts";

export default [canvas, askUser];
