// The ways to start a new film.
import { Dialog } from "../parts/Dialog";
import { openNew } from "../storage/opening";
import { Card } from "./Films";
import { TEMPLATES } from "./examples";

export function Templates() {
  return (
    <Dialog title="New film">
      <p>Choose a start. Then double-click its words to replace them. Click anything else to change it or delete it.</p>
      <ul class="cards templates" aria-label="Templates">
        {TEMPLATES.map((template) => (
          <li key={template.id}>
            <Card {...template} open={() => openNew(template.files, template.opensAt)} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
