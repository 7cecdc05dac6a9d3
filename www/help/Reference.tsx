// What the registry says of the commands: a list of them all, or one with its example.
import { draft, focusPrompt } from "../console/Prompt";
import { dialog, outline } from "../state";
import { Example } from "./Example";
import { Guide } from "./Guide";
import { PAGES, REFERENCE } from "./manual";
import type { Topic } from "./topics";

/** These commands act on a film, and are no film by themselves. */
const OF_THE_CONSOLE = ["Editing", "Debugging", "Help"];

/** An example whose shots have names that the film has not used. */
function withFreeNames(example: string): string {
  const isTaken = (name: string) => outline.peek().shots.some((shot) => shot.name === name);
  let text = example;
  for (const [, name = ""] of example.matchAll(/^\(?shot '?([a-z]+)/gm)) {
    let free = name;
    for (let count = 2; isTaken(free); count++) free = `${name}-${count}`;
    text = text.replace(new RegExp(`(?<![\\w"-])${name}(?![\\w"-])`, "g"), free);
  }
  return text;
}

function Entry({ topic: { name, group, usage, scheme, help, example } }: { topic: Topic }) {
  const take = () => {
    dialog.value = undefined;
    draft.value = withFreeNames(example);
    setTimeout(focusPrompt);
  };
  const button = <button onClick={take}>Put this in the console</button>;
  return (
    <section>
      <h3>{name}</h3>
      <p>
        <code>{usage ?? scheme}</code>
      </p>
      <p>{help}</p>
      {example && OF_THE_CONSOLE.includes(group) ? (
        <figure class="example">
          <pre>{example}</pre>
          <div class="actions">{button}</div>
        </figure>
      ) : (
        example && (
          <Example key={name} script={`${example}\n`} title={name} picture="live">
            {button}
          </Example>
        )
      )}
      <p>
        <a href={`#${REFERENCE}#`}>All commands</a>
        {usage?.includes("COMMON") && (
          <>
            {" "}
            · <a href={`#${REFERENCE}#common-options`}>What COMMON stands for</a>
          </>
        )}
      </p>
    </section>
  );
}

export function Reference({ topics, anchor }: { topics: Topic[]; anchor: string }) {
  const topic = topics.find(({ name }) => name === anchor);
  if (topic) return <Entry topic={topic} />;
  const common = PAGES.get(REFERENCE);
  const groups = Map.groupBy(
    topics.filter(({ usage }) => usage),
    ({ group }) => group,
  );
  return (
    <>
      <h3>Commands</h3>
      <p>Choose a command to see its options and an example. Search to find Scheme's own procedures.</p>
      {[...groups].map(([title, members]) => (
        <section key={title} data-anchor={title.toLowerCase().replaceAll(" ", "-")}>
          <h4>{title}</h4>
          <p class="names">
            {members.map(({ name }) => (
              <a key={name} href={`#${REFERENCE}#${name}`}>
                {name}
              </a>
            ))}
          </p>
        </section>
      ))}
      {common && <Guide page={common} />}
    </>
  );
}
