package recorder_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	corev1informers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// resync has the latest watch resend the ConfigMaps, and returns the names of those that the ledger says it did.
func (c caller) resync(names ...string) (resent []string) {
	began, order := c.journal.Seq(), recorder.Resync{Watch: c.lastView().Seq}
	for _, name := range names {
		order.Objects = append(order.Objects, types.NamespacedName{Namespace: "default", Name: name})
	}
	c.Resync(order)
	c.Eventually(func() bool {
		view := c.lastView()
		objects, done := view.ResyncAfter(began)
		for _, object := range objects {
			resent = append(resent, object.Name)
		}
		return done
	}, "1m").Should(BeTrue())
	return resent
}

// createTwo returns the resourceVersion of the second.
func (c caller) createTwo(first, second string) string {
	c.create(first)
	c.create(second)
	c.entries()
	w := c.lastWrite()
	return fmt.Sprint(history.Read(c.journal, func(*history.History) uint64 { return w.Stored().ResourceVersion }))
}

func testResyncOfInformers(c caller) {
	resource := corev1.SchemeGroupVersion.WithResource("configmaps")
	config := &rest.Config{Host: c.server, BearerToken: c.token, TLSClientConfig: rest.TLSClientConfig{CAData: c.Endpoint().CA}}
	inProtobuf := rest.CopyConfig(config)
	inProtobuf.ContentType = protobufType
	for name, informer := range map[string]cache.SharedIndexInformer{
		"protobuf": corev1informers.NewConfigMapInformer(kubernetes.NewForConfigOrDie(inProtobuf), "default", 0, nil),
		"json":     dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(config), resource, "default", 0, nil, nil).Informer(),
		"metadata": metadatainformer.NewFilteredMetadataInformer(metadata.NewForConfigOrDie(config), resource, "default", 0, nil, nil).Informer(),
	} {
		updates := make(chan [2]any, 10)
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) { updates <- [2]any{before, after} }})
		c.Expect(err).To(Succeed())
		ctx, stop := context.WithCancel(c.ctx)
		go informer.RunWithContext(ctx)
		c.Eventually(informer.HasSynced, "1m").Should(BeTrue())
		latest := c.createTwo(name+"-resent", name+"-later")
		c.Eventually(informer.LastSyncResourceVersion, "1m").Should(Equal(latest))

		c.Expect(c.resync(name+"-resent", "absent")).To(ConsistOf(name + "-resent"))
		var update [2]any
		c.Eventually(updates, "1m").Should(Receive(&update), name)
		c.Expect(update[1]).To(Equal(update[0]))
		c.Expect(update[1].(metav1.Object).GetName()).To(Equal(name + "-resent"))
		c.Eventually(informer.LastSyncResourceVersion, "10s").Should(Equal(latest), "a bookmark restores its place")

		c.send("DELETE", configMaps+"/"+name+"-resent", "", "")
		c.Eventually(informer.GetStore().ListKeys, "1m").ShouldNot(ContainElement("default/" + name + "-resent"))
		c.Expect(c.resync(name + "-resent")).To(BeEmpty())
		stop()
	}
}

// nextEvent words it as "TYPE name resourceVersion".
func (c caller) nextEvent(events *wire.Frames) string {
	frame, err := events.Next()
	c.Expect(err).To(Succeed())
	eventType, message := events.Decode(frame)
	return eventType + " " + message.Objects[0].Name + " " + message.Objects[0].ResourceVersion
}

func testResyncOfARawWatch(c caller) {
	from := c.createTwo("raw-before", "raw-start")
	response := c.open("GET", configMaps+"?watch=true&resourceVersion="+from, "", "")
	defer response.Body.Close()
	events := wire.NewFrames(response.Body, jsonType)
	c.createTwo("raw-resent", "raw-later")
	added := c.nextEvent(events)
	modified := strings.Replace(added, "ADDED", "MODIFIED", 1)
	c.Expect(c.nextEvent(events)).To(HavePrefix("ADDED raw-later"))

	c.Expect(c.resync("raw-before", "raw-resent")).To(ConsistOf("raw-resent"))
	c.Expect(c.nextEvent(events)).To(Equal(modified))
	c.EndWatch(c.lastView().Seq)
	_, err := events.Next()
	c.Expect(err).To(MatchError(io.EOF), "it asked for no bookmark")

	resumed := c.open("GET", configMaps+"?watch=true&resourceVersion="+strings.Fields(added)[2], "", "")
	defer resumed.Body.Close()
	events = wire.NewFrames(resumed.Body, jsonType)
	c.create("raw-last")
	c.Expect(c.nextEvent(events)).To(HavePrefix("ADDED raw-last"), "no event comes twice")
	c.Expect(c.resync("raw-resent")).To(ConsistOf("raw-resent"), "the new watch knows what the old one carried")
	c.Expect(c.nextEvent(events)).To(Equal(modified))
}

func testResyncOfAWebSocket(c caller) {
	for i, accept := range []string{jsonType, protobufType} {
		name := fmt.Sprint("resent-socket-", i)
		c.create(name)
		socket, err := c.webSocket(c.server, configMaps+"?watch=true&fieldSelector=metadata.name="+name, c.bearer(accept))
		c.Expect(err).To(Succeed())
		c.receive(socket)
		c.send("PATCH", configMaps+"/"+name, mergeType, `{"data":{"v":"new"}}`)
		modified := c.receive(socket)
		c.Expect(c.resync(name)).To(ConsistOf(name))
		c.Expect(c.receive(socket)).To(Equal(modified))
		c.Expect(socket.Close()).To(Succeed())
	}
}

func testListSizes(c caller) {
	c.createTwo("page-1", "page-2")
	config := &rest.Config{Host: c.server, BearerToken: c.token, TLSClientConfig: rest.TLSClientConfig{CAData: c.Endpoint().CA}}
	first, err := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default").List(c.ctx, metav1.ListOptions{Limit: 1})
	c.Expect(err).To(Succeed())
	c.Expect(c.lastView().Continues).To(BeFalse())

	response := c.open("GET", configMaps+"?continue="+first.Continue, "", "")
	defer response.Body.Close()
	c.Expect(response.StatusCode).To(Equal(http.StatusOK))
	body, err := io.ReadAll(response.Body)
	c.Expect(err).To(Succeed())
	c.Eventually(c.lastView, "1m").Should(And(HaveField("Bytes", len(body)), HaveField("Continues", true)))
}
